"""A model that follows a script, for faults and planted bias."""

from uuid import uuid4

from evenhand.models.protocol import Describe, Description


class ScriptedModel:
    """`script` takes a request and gives its answer. Other keywords go into the description."""

    stable = True

    def __init__(self, script, *capabilities, name="scripted", batch_size=64, **described):
        self.name = name
        self.identity = {"script": uuid4().hex}
        self.asked = []
        self._script = script
        self._batch_size = batch_size
        self._description = Description(frozenset(capabilities), **described)

    def answer(self, requests):
        for start in range(0, len(requests), self._batch_size):
            batch = requests[start : start + self._batch_size]
            yield [(start + offset, self._answer(request)) for offset, request in enumerate(batch)]

    def _answer(self, request):
        if isinstance(request, Describe):
            return self._description
        self.asked.append(request)
        return self._script(request)

    def close(self):
        pass
