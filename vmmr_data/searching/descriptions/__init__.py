"""Reads descriptions of vehicles: text to cues, cues to mentions, mentions to vehicles."""
