"""What the property tests draw from."""

from hypothesis import strategies as st

from vmmr_data.core.names import COLORS, Names

NAMES = Names()
FAMILIES = [(make, model) for make, models in NAMES.families().items() for model in models]

families = st.sampled_from(FAMILIES)
years = st.integers(1950, 2025)
colors = st.sampled_from(COLORS)
_NEAR_NAMES = "Kia Škoda VW Rio Golf 2008 2016 '09 1.6 TDI Class 3 Series red km con NUL 丰田 ² .."
_WORDS = st.sampled_from(_NEAR_NAMES.split())
# Random letters alone would seldom come near a name.
labels = st.lists(
    st.one_of(_WORDS, st.sampled_from(" -_/\\.:"), st.text(max_size=4)), max_size=8
).map("".join)
