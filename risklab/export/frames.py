"""Precomputes one view's frames within a budget. This runs in a worker process."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache, partial
from statistics import fmean, median
from typing import Any

from riskcore.simulation import Result, Study
from risklab.export.grids import Grid, format_default, group_links, list_study_keys, refine_grid
from risklab.export.packing import EncodedFrame, FramePacker
from risklab.figures import Block, Chart, Plot
from risklab.figures.block import format_csv
from risklab.lessons import load_lesson
from risklab.model.controls import Number
from risklab.model.lesson import Lesson, Scene
from risklab.model.link import Link, Query, parse_link
from risklab.rendering.frame import (
    make_guess_scene,
    render_frame,
    serialize_block,
    serialize_scene,
)
from risklab.rendering.messages import Frame, FrameRequest, Progress
from risklab.rendering.serialization import encode_json
from risklab.text.markup import render_sentence

_CACHED_STUDY_COUNT = 64
_SECOND_AXIS_STUDY_SHARE = 0.2
# A view whose `build` takes longer than this gets fewer frames, in proportion.
_SLOW_BUILD_SECONDS = 0.0025
_FRAME_FIELDS = [field.name for field in fields(Frame) if field.name not in ("choices", "csv")]


@dataclass(frozen=True)
class Budget:
    """The limits on one grid's refinement. Its required frames are computed whatever they cost."""

    frame_count: int
    size_bytes: int
    study_seconds: float


FULL_BUDGET = Budget(frame_count=560, size_bytes=700_000, study_seconds=2.0)
LINK_BUDGET = Budget(frame_count=45, size_bytes=80_000, study_seconds=0.15)


@dataclass(frozen=True)
class ViewTask:
    """Each of `queries` gets an exact frame. Each of `featured_queries` also gets `FULL_BUDGET`."""

    page: str
    view_name: str
    lang: str = "en"
    queries: Sequence[Query] = ()
    featured_queries: Sequence[Query] = ()
    lesson_factory: Callable[[], Lesson] | None = None  # for a `page` that names no lesson
    extra_grids: Sequence[Grid] = ()  # computed as they are, without refinement

    def load_lesson(self) -> Lesson:
        return self.lesson_factory() if self.lesson_factory else load_lesson(self.page)


@dataclass(frozen=True)
class ViewFrames:
    """The pack, and at the defaults each block's CSV and, as JSON, the frame to print."""

    pack: dict[str, str]
    default_csvs: dict[str, str]
    printed_frame: bytes
    grids: list[Grid]
    cpu_seconds: float


@lru_cache(_CACHED_STUDY_COUNT)
def _run_study(study: Study) -> tuple[Result, float]:
    """Return the result, and the CPU seconds that it took."""
    start = time.process_time()
    return study.run(), time.process_time() - start


@lru_cache(1024)
def _format_name_cells(label: str, kind: str) -> list[str]:
    """Quote both cells for CSV. A pinned series keeps its label and changes its kind."""
    return [format_csv([[cell]]).strip("\ufeff\r\n") if cell else "" for cell in (label, kind)]


class _ViewExporter:
    def __init__(self, task: ViewTask) -> None:
        self._task, self._lesson = task, task.load_lesson()
        self._view = self._parse_query({}).view
        self._text = self._lesson.get_text(task.lang)
        self._defaults = {key: format_default(c) for key, c in self._view.controls.items()}
        self._packer = FramePacker()
        self._frames: dict[frozenset[tuple[str, str]], tuple[list[Any], EncodedFrame]] = {}
        self._build_seconds: list[float] = []
        self._study_seconds: dict[tuple[Study, ...], float] = {}

    def _parse_query(self, query: Query) -> Link:
        return parse_link(self._lesson, query | {"view": self._task.view_name})

    def _run_studies(self, studies: Sequence[Study]) -> Progress:
        runs = [_run_study(study) for study in studies]
        self._study_seconds[tuple(studies)] = sum(seconds for _, seconds in runs)
        return Progress([result for result, _ in runs])

    def _build_scene(self, link: Link) -> Scene:
        results = self._run_studies(self._view.list_studies(link.settings)).results
        start = time.process_time()
        scene = self._view.build(link.settings, self._text, *results)
        self._build_seconds.append(time.process_time() - start)
        assert scene is not None
        return scene

    def _describe_csv(self, block: Block) -> str | dict[str, Any]:
        """Return a table's CSV, or a plot's series, from which the browser writes the rows."""
        if not isinstance(block, Plot):
            return block.csv()
        store_column = self._packer.store_column
        series = [
            {
                "trace": index,
                "cells": _format_name_cells(*block.list_name_cells(series)),
                "columns": [store_column(column) for column in series.columns],
                "error": None if series.error is None else store_column(series.error),
            }
            for index, series in enumerate(block.series)
            if series.kind != "guide"
        ]
        header = format_csv([block.list_header_cells()])
        return {"header": header, "series": series, "isChart": isinstance(block, Chart)}

    def _list_choices(self, grid: Grid) -> list[Query]:
        """List the grid's queries as the explorer writes them, without defaults on the axes."""
        return [
            {k: v for k, v in query.items() if k in grid.fixed or v != self._defaults[k]}
            for query in grid.list_queries()
        ]

    def _render_frame(self, choices: Query) -> tuple[list[Any], EncodedFrame]:
        """Return the frame's row in the index, and the frame with its variant for Guess."""
        if cached := self._frames.get(cache_key := frozenset(choices.items())):
            return cached
        link = self._parse_query(choices)
        scene = self._build_scene(link)
        frame = serialize_scene(FrameRequest(link, self._task.lang), scene, Progress())
        record = {name: getattr(frame, name) for name in _FRAME_FIELDS}
        record["tables"] = [self._describe_csv(block) for block in scene.blocks]
        if guess_scene := make_guess_scene(scene, link, self._text):
            record["guess"] = {
                "blocks": [serialize_block(block) for block in guess_scene.blocks],
                "readout_html": render_sentence(guess_scene.readout),
                "tables": [self._describe_csv(block) for block in guess_scene.blocks],
            }
        row = [choices, record.pop("values"), record.pop("presets")]
        return self._frames.setdefault(cache_key, (row, self._packer.encode_frame(record)))

    def _render_grid(self, grid: Grid) -> list[EncodedFrame]:
        # Frames that share their studies are rendered together, so that a small cache is enough.
        study_keys, queries = list_study_keys(self._view, grid.axes), self._list_choices(grid)
        for query in sorted(queries, key=lambda query: [query.get(key, "") for key in study_keys]):
            self._render_frame(query)
        return [self._render_frame(query)[1] for query in queries]

    def _estimate_frame_bytes(self, grid: Grid) -> float:
        """Estimate what one more frame adds, from the arrays that `grid`'s frames do not share."""
        frames = self._render_grid(grid)
        use_counts = Counter(index for frame in frames for index in frame.arrays)
        unshared = {index for index, count in use_counts.items() if count == 1}
        pack = self._packer.pack({}, [frame.line for frame in frames], unshared)
        return sum(map(len, pack.values())) / len(frames)

    def _refine_grid(self, required: Grid, budget: Budget, frame_bytes: float) -> Grid:
        study_keys = list_study_keys(self._view, required.axes)
        # The first study may include loading a solver.
        first_seconds, *seconds = self._study_seconds.values()
        mean_study_seconds = fmean(seconds or [first_seconds])
        max_frame_count = min(
            budget.frame_count,
            budget.size_bytes / frame_bytes,
            budget.frame_count * _SLOW_BUILD_SECONDS / max(median(self._build_seconds), 1e-6),
        )

        def is_affordable(grid: Grid) -> bool:
            new_study_count = grid.count_points(study_keys) - required.count_points(study_keys)
            # Studies are worth more along the first axis, which carries the lesson.
            share = 1 if next(iter(grid.axes)) in study_keys else _SECOND_AXIS_STUDY_SHARE
            return (
                grid.count_points() <= max_frame_count
                and new_study_count * mean_study_seconds <= share * budget.study_seconds
            )

        return refine_grid(self._view, required, is_affordable, is_balanced=budget is FULL_BUDGET)

    def _plan_grids(self) -> list[Grid]:
        group_queries = partial(group_links, self._view)
        featured_links = list(map(self._parse_query, self._task.featured_queries))
        featured = [grid.fixed for grid in group_queries(featured_links)]
        required = group_queries([*featured_links, *map(self._parse_query, self._task.queries)])
        frame_bytes = self._estimate_frame_bytes(required[0])
        grids = []
        for grid in required:
            budget = FULL_BUDGET if grid.fixed in featured else LINK_BUDGET
            grids.append(self._refine_grid(grid, budget, frame_bytes))
            self._render_grid(grids[-1])
        return [*grids, *self._task.extra_grids]

    def export_frames(self) -> ViewFrames:
        start = time.process_time()
        link = self._parse_query({})
        csvs = {block.name: block.csv() for block in self._build_scene(link).blocks}
        request = FrameRequest(link, self._task.lang, has_webgl=False)
        printed_frame = encode_json(render_frame(request, self._run_studies))
        grids = self._plan_grids()
        rows, frames = [], []
        for grid_index, grid in enumerate(grids):
            for row, frame in map(self._render_frame, self._list_choices(grid)):
                rows.append([grid_index, *row])
                frames.append(frame)
        index = {
            "axes": [grid.axes for grid in grids],
            "rows": rows,
            "defaults": self._defaults,
            "scales": {
                key: {"low": control.low, "high": control.high, "isLog": control.step is None}
                for key, control in self._view.controls.items()
                if isinstance(control, Number)
            },
            "names": {key: self._text(f"param.{key}") for key in self._view.controls},
            "isPinnable": self._view.is_pinnable,
        }
        used_arrays = {index for frame in frames for index in frame.arrays}
        pack = self._packer.pack(index, [frame.line for frame in frames], used_arrays)
        return ViewFrames(pack, csvs, printed_frame, grids, time.process_time() - start)


def export_frames(task: ViewTask) -> ViewFrames:
    """Precompute a view's frames: around its defaults, and at and around each of its links."""
    return _ViewExporter(task).export_frames()
