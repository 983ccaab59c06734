"""Removes a source or a listing for good."""

from vmmr_data.curation.forget.stage import allow_again, forget, plan_forget

__all__ = ["allow_again", "forget", "plan_forget"]
