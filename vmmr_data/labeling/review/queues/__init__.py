"""The six queues, the most useful first. `page/views.js` holds their wording."""

from typing import Any

from vmmr_data.labeling.review.queues.base import Queue
from vmmr_data.labeling.review.queues.clusters import Conflicts, Duplicates
from vmmr_data.labeling.review.queues.doubts import Suspects, UnsureColors
from vmmr_data.labeling.review.queues.names import UnknownNames
from vmmr_data.labeling.review.queues.views import UnsureViews

QUEUES: dict[str, type[Queue[Any]]] = {
    "colors": UnsureColors,
    "views": UnsureViews,
    "duplicates": Duplicates,
    "conflicts": Conflicts,
    "suspects": Suspects,
    "names": UnknownNames,
}
