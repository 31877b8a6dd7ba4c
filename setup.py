"""Pass the facts in settings.ini to setuptools."""

from configparser import ConfigParser

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]
dask = settings["dask_requirements"].split()

setup(
    version=settings["version"],
    description=settings["description"],
    license_expression=settings["license"],
    install_requires=settings["requirements"].split(),
    extras_require={"dask": dask, "dev": settings["dev_requirements"].split() + dask},
    packages=find_packages(include=["bayesdensity*"]),
    package_data={"bayesdensity": ["py.typed"]},
    entry_points={"nbdev": ["bayesdensity = bayesdensity._modidx:d"]},
)
