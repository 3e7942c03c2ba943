"""The program inside the sandbox: it runs one notebook with nbclient, then asks for each answer.

It reads a job as JSON and prints one JSON event on each line. A step that ends the kernel ends
this program too, and `execution` starts it again without that step.
"""

import ast
import asyncio
import json
import os
import re
import sys
import time
from itertools import pairwise
from subprocess import DEVNULL
from typing import Any

# Where it is installed, this takes over a second to import, and nbformat never uses it.
sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

import psutil
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode, v4

HOOKS = f"__import__('importlib').import_module('{__package__}.hooks')"
PATIENCE = 3  # Code that waits, and so uses no processor, is stopped at this many times the limit.
SLOW_STEPS = 3  # After this many limits' worth of time, each further statement is hurried.
PASSES = 4
GRACE_SECONDS = 1.0
UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def emit(**event: object) -> None:
    print(json.dumps(event), flush=True)


def statements(cell: str) -> list[str]:
    """A cell's top-level statements, so that one bad line does not take the others with it."""
    try:
        source = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [cell]  # The kernel will say what is wrong with it.
    starts = [0]
    for before, node in pairwise(body):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if first > (before.end_lineno or 0):
            starts.append(first - 1)
    lines = source.split("\n")
    return ["\n".join(lines[a:b]) for a, b in pairwise([*starts, len(lines)])] if body else []


class Kernel(NotebookClient):
    """Runs pieces of code one at a time, and keeps none of their output."""

    reply: dict[str, Any]

    def __init__(self) -> None:
        # With no folders to search, the only kernel is this interpreter.
        specifications = KernelSpecManager(kernel_dirs=[])
        self.manager = AsyncKernelManager(transport="ipc", kernel_spec_manager=specifications)
        notebook = v4.new_notebook(cells=[v4.new_code_cell()])  # type: ignore[no-untyped-call]
        super().__init__(notebook, self.manager, allow_errors=True, startup_timeout=300)
        self.on_cell_executed = self._keep_reply

    def _keep_reply(self, execute_reply: dict[str, Any], **_: object) -> None:
        self.reply = execute_reply["content"]

    def output(self, *_: Any, **__: Any) -> None:
        return None

    async def start(self) -> None:
        await self.async_start_new_kernel(stdout=DEVNULL, stderr=DEVNULL)
        await self.async_start_new_kernel_client()
        [self.process] = psutil.Process().children()
        await self.run("start", f"{HOOKS}.prepare()", float("inf"))
        if self.reply["status"] != "ok":
            sys.exit(self.error)
        emit(event="ready")

    @property
    def error(self) -> str:
        return f"{self.reply.get('ename')}: {self.reply.get('evalue')}"[:500]

    def seconds_used(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    async def run(self, step: str, code: str, seconds: float) -> bool:
        """Whether it finished in time. Processor time, unlike the clock, ignores other programs."""
        emit(event="begin", step=step)
        limit, deadline = self.seconds_used() + seconds, time.monotonic() + PATIENCE * seconds
        cell = NotebookNode(cell_type="code", source=code, metadata={})  # type: ignore[no-untyped-call]
        task = asyncio.create_task(self.async_execute_cell(cell, 0, store_history=False))
        while not (await asyncio.wait([task], timeout=0.05))[0]:
            if not await self.manager.is_alive():
                os._exit(1)
            if self.seconds_used() > limit or time.monotonic() > deadline:
                emit(event="slow", step=step)
                await self.manager.interrupt_kernel()
                if not (await asyncio.wait([task], timeout=GRACE_SECONDS))[0]:
                    os._exit(1)
                task.result()
                return False
        task.result()
        return True

    async def ask(self, step: str, call: str, seconds: float) -> Any:
        """What a function of `hooks` sends back, or None."""
        if not await self.run(step, f"{HOOKS}.{call}", seconds):
            return None
        if self.reply["status"] != "ok":
            emit(event="error", step=step, value=self.error)
        sent = [each for each in self.reply.get("payload", []) if each["source"] == "grading"]
        return sent[-1]["value"] if sent else None


async def run_cells(kernel: Kernel, job: dict[str, Any]) -> None:
    skipped = {step for step in job["skipped"] if step not in job["answers"]}
    seconds = job["seconds"]
    steps = [
        (f"cell {number}/{index}", code)
        for number, source in job["cells"]
        for index, code in enumerate(statements(source))
    ]
    budget = kernel.seconds_used() + SLOW_STEPS * seconds
    for _ in range(PASSES):
        emit(event="pass")
        undefined = set()
        for step, code in steps:
            if step in skipped:
                continue
            # A notebook that keeps running slowly is hurried, so that its answers get their turn.
            hurried = len(skipped) >= SLOW_STEPS or kernel.seconds_used() > budget
            if not await kernel.run(step, code, max(seconds / 10, 0.5) if hurried else seconds):
                skipped.add(step)
            elif kernel.reply["status"] != "ok":
                emit(event="error", step=step, value=kernel.error)
                undefined.update(UNDEFINED.findall(kernel.error))
        # A name that was used before it was defined means that the cells are out of order.
        if not undefined or not await kernel.ask("order", f"any_defined({undefined!r})", seconds):
            return


async def main() -> None:
    job = json.load(sys.stdin)
    kernel = Kernel()
    await kernel.start()
    await run_cells(kernel, job)
    for step, call in job["answers"].items():
        if step not in job["skipped"]:
            emit(event="answer", step=step, value=await kernel.ask(step, call, job["seconds"]))
    emit(event="finished")
    os._exit(0)  # The kernel goes with the sandbox, which is quicker than a polite shutdown.


if __name__ == "__main__":
    asyncio.run(main())
