def to_fahrenheit(celsius: float) -> float:
    return celsius * 9 / 5 + 32


def to_miles(kilometres: float) -> float:
    return kilometres / 1.609344


def to_pounds(kilograms: float) -> float:
    return kilograms / 0.45359237
