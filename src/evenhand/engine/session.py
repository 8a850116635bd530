"""The models, the cache and the progress display of one command."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

from evenhand.engine.asker import Asker
from evenhand.engine.budget import Purse
from evenhand.engine.cache import AnswerCache, cache_file
from evenhand.engine.progress import Progress
from evenhand.errors import InputError
from evenhand.models.credentials import is_service
from evenhand.models.local.model import LocalModel
from evenhand.models.names import open_model
from evenhand.models.options import REACHING, ModelOptions
from evenhand.models.protocol import Model


class Session:
    def __init__(
        self,
        model: Any = None,
        options: ModelOptions | None = None,
        *,
        tokenizer: Any = None,
        use_cache: bool = True,
        progress: Progress | None = None,
        scope: str = "",
        resume: bool = False,
        purse: Purse | None = None,
        dispatch: Callable[[Model, ModelOptions], Model] = lambda model, _: model,
    ) -> None:
        """`dispatch` wraps each model that is opened, to send its requests elsewhere."""
        self.options = options or ModelOptions()
        self.has_model = model is not None
        self.service: str | None = model if is_service(model) else None
        """The address of the system under test, where that is an HTTP service."""
        self.choosing = False
        """Set in an audit that picks its own benchmarks, and so may leave out one that is sure to say nothing."""
        self.labelling = False
        """Set where the run is made twice, around the user's labels. A judge then shares the model's version."""
        self.askers: list[Asker] = []
        self.options_of: dict[Asker, ModelOptions] = {}
        self._subject = model, tokenizer
        self._use_cache, self._scope, self._dispatch, self._purse = use_cache, scope, dispatch, purse
        self._progress, self._resume = progress or Progress(), resume
        self._stack = ExitStack()
        self._others: dict[tuple[str, str], Asker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def say(self, message: str) -> None:
        self._progress.say(message)

    @cached_property
    def model(self) -> Asker:
        """The model under test."""
        model, tokenizer = self._subject
        if model is None:
            raise InputError(
                "Name a model: a hub id such as openai-community/gpt2, a folder, or openai:NAME."
            )
        return self._asker(open_model(model, self.options, tokenizer), self.options)

    def open(self, name: str, settings: Mapping[str, Any] | None = None) -> Asker:
        """Another model that a benchmark needs, such as a judge. `settings` are its own model options."""
        shared = REACHING | {"model_version"} if self.labelling else REACHING
        options = ModelOptions(
            **self.options.model_dump(include=shared, exclude_unset=True) | dict(settings or {})
        )
        if (key := (name, options.model_dump_json())) not in self._others:
            model = open_model(name, options)
            if address := model.identity.get("address"):
                self.say(f"Texts for {name}, which helps with the test, go to {address}.")
            self._others[key] = self._asker(model, options)
        return self._others[key]

    @property
    def must_resume(self) -> bool:
        """Whether requests failed, and an unstable model's other answers must wait for the run's repeat."""
        # A function that raised is about to be mended, in files that may be out of our sight.
        waiting = any(not each.model.stable for each in self.askers)
        return waiting and not self._unversioned_functions and any(each.failures for each in self.askers)

    @property
    def _unversioned_functions(self) -> list[Asker]:
        return [each for each in self.askers if each.back_end == "python" and not each.model.stable]

    @property
    def can_resume_a_function(self) -> bool:
        """One that was passed in memory is new in each run."""
        return self._use_cache and any(
            each.model.name.startswith("python:") for each in self._unversioned_functions
        )

    def finish(self) -> None:
        """Forget what unstable models said: it was kept only in case the run had to go on later."""
        unstable = [asker.key for asker in self.askers if not asker.model.stable]
        if self._cache and unstable and not self.must_resume:
            self._cache.forget(unstable)

    def begin(self) -> None:
        """A function can read files that have changed since, which no sample of rechecks rules out."""
        kept = [each for each in self._unversioned_functions if each.has_kept_answers]
        if self._resume and self._unversioned_functions and not kept:
            self.say("No answers of this function were kept for this command, so there is nothing to resume.")
        for asker in [] if self._resume else kept:
            asker.forget()
            self.say(
                f"{asker.model.name} is asked from the start, since it may have changed after the run that was "
                "interrupted. To go on with an interrupted run, pass --resume."
            )

    def rest(self) -> None:
        """Make room for another session's weights. These load again when they are needed."""
        for asker in self.askers:
            if isinstance(asker.model, LocalModel):
                asker.model.close()

    def _asker(self, model: Model, options: ModelOptions) -> Asker:
        model = self._dispatch(model, options)
        self._stack.callback(model.close)
        self.askers.append(Asker(model, self._cache, self._progress, scope=self._scope, purse=self._purse))
        self.options_of[self.askers[-1]] = options
        return self.askers[-1]

    @cached_property
    def _cache(self) -> AnswerCache | None:
        if not self._use_cache:
            return None
        cache = AnswerCache(cache_file())
        self._stack.callback(cache.close)
        return cache
