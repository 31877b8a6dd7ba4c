project:
  type: website
  output-dir: _docs

format:
  html:
    theme: default  # The other themes fetch their fonts from the web.
    css: styles.css
    toc: true
    html-math-method: mathml  # The browser draws it, so formulas work offline.
    code-overflow: wrap
    grid:
      sidebar-width: 300px
      body-width: 950px

website:
  title: bayesdensity
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - text: Start here
        href: index.ipynb
      - section: Tutorials
        contents: tutorials/*.ipynb
      - reference.qmd
      - tables.md
      - limits.md
      - dask.md
      - benchmarks.md
      - speed.md
      - results.ipynb
      - section: Hermite series
        contents: hermite/*.ipynb
      - section: Wishart theory
        contents: wishart/*.ipynb
      - section: Graphs
        contents: graphs/*.ipynb
      - section: Covariance
        contents: covariance/*.ipynb
      - section: Density and class odds
        contents: density/*.ipynb
      - section: Plots
        contents: plots/*.ipynb
      - section: Widgets
        contents: widgets/*.ipynb
      - section: Tables and tools
        contents: "/[0-9]*.ipynb"
