"""Constituency trees and their written forms."""
