from tests.support.engine import run_engine


def test_repeated_bare_status_is_not_taken_for_a_list_of_tests():
    output = "".join(f"suite {number}\n.....\nRan 5 tests in 0.01s\n\nOK\n" for number in range(12))
    assert not run_engine("./check | tail -n 60", output, 0).filter_errors
