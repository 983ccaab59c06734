import tempfile

from hypothesis import HealthCheck, settings
from hypothesis.configuration import set_hypothesis_home_dir

# The same examples in every run, with no clock and nothing left in the checkout.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=2000)
if settings.get_current_profile_name() != "long":  # pytest --hypothesis-profile long
    settings.load_profile("seeded")
_HOME = tempfile.TemporaryDirectory()
set_hypothesis_home_dir(_HOME.name)
