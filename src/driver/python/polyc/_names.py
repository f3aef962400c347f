import keyword


def python_name(name: str) -> str:
    """`lambda` is `lambda_`, and `None` is `None_`."""
    return f"{name}_" if keyword.iskeyword(name) else name
