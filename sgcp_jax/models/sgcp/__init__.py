"""SGCP (Kumar et al. 2020, section 3). Equation numbers in this package are that paper's."""
