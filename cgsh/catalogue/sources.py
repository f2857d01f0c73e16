"""Locates filter files: in the project, in the user's config directory, and in the package."""

import os

from cgsh.environment import Environment

PROJECT = "project"
USER = "user"
PACKAGE_DIR = os.path.dirname(os.path.dirname(__file__))

_EXTENSIONS = (".toml", ".yaml", ".yml")


def get_built_in_directory() -> str:
    """Return the directory of the built-in filters: inside the package if installed, or beside it in a checkout."""
    installed_directory = os.path.join(PACKAGE_DIR, "filters")
    if os.path.isdir(installed_directory):
        return installed_directory
    return os.path.join(os.path.dirname(PACKAGE_DIR), "filters")


def get_built_in_cache_directories(environment: Environment) -> list[str]:
    """Return the cache directories for data that depends only on the installation, in order of preference."""
    return [os.path.join(PACKAGE_DIR, "__pycache__"), environment.cache_dir]


def get_user_directory(environment: Environment) -> str:
    return os.path.join(environment.config_dir, "filters")


def get_project_directory(project: str) -> str:
    return os.path.join(project, ".cgsh", "filters")


def get_project_config_path(project: str) -> str:
    return os.path.join(project, ".cgsh", "config.toml")


def find_project_filter_files(project: str) -> list[str]:
    """Return the paths of the filter files in `project`, including rtk's."""
    paths = find_filter_files(get_project_directory(project))
    rtk_path = os.path.join(project, ".rtk", "filters.toml")
    if os.path.lexists(rtk_path):
        paths.append(rtk_path)
    return paths


def find_filter_files(directory: str) -> list[str]:
    """Return the sorted paths of the filter files under `directory`, except hidden ones such as editors' swap files."""
    paths = []
    for parent, subdirectories, names in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        paths += [f"{parent}/{name}" for name in names if name.lower().endswith(_EXTENSIONS) and name[0] != "."]
    return sorted(paths)
