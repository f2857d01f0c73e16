"""The ledger records what each long output saved and what each recall cost. It records no argument and no output.

A call appends a line to the journal, and the database ingests the journal later.
"""
