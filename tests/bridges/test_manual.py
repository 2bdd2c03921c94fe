import doctest

import dimsat.sympy


def test_the_examples_of_the_manual(root, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    page = (root / "docs" / "bridges.md").read_text().replace("```", "\n")
    test = doctest.DocTestParser().get_doctest(page, {}, "bridges.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted > 0
    assert result.failed == 0
    assert doctest.testmod(dimsat.sympy).failed == 0
