"""From a name to a class with checked options, built in or plugged in."""
