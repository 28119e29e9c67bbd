"""The public functions and classes, one module for each subject.

The lower-level packages return plain data. Each class here extends one of theirs with methods that
read, display and save. Stored pickles name `minitree.api.unpickled`.
"""

from minitree.api.models import unpickled as unpickled
