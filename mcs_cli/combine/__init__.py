"""The steps that work on members' outputs alone: select, correct, fuse, calibrate and decide."""
