"""Qualify a lead list against an ideal customer profile, with quotes that code has checked."""
