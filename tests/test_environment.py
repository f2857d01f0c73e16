from cgsh.environment import Environment


def test_project_root_is_nearest_marked_directory_unless_shared(user):
    subdirectory = user.write("shop/src/a.py", "").parent
    user.write(".git", "")
    assert Environment(user.env, str(subdirectory)).find_project_root() == str(user.project)
    user.project.chmod(0o1777)
    assert Environment(user.env, str(subdirectory)).find_project_root() == str(subdirectory)
