"""A sample for speakers to judge, and what their verdicts say of the whole corpus."""
