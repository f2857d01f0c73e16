"""Shapes for file paths: lists, trees and search results."""
