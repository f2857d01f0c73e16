"""Measures the tokens that cgsh and rtk save on the output of real tools, and the facts that they lose."""
