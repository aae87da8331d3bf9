"""Reads a company's site politely and safely, with one file for each rule."""
