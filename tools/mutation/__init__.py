"""Measuring the tests: how many small faults, drawn at random, do they catch?"""
