"""Code mode: what its definitions cost a model, and a trivial script beside starting Node."""

import json
import statistics
import time

from clients import SERVE, stdio
from common import MPP, Command, chart, folder_of, install_echoes, race, table, user
from tokenizers import Tokenizer

TOOLS = 500


def main() -> None:
    env, tokenizer = user(), Tokenizer.from_pretrained("openai-community/gpt2")
    install_echoes(env, [f"echo-{number}" for number in range(TOOLS)])
    scripts = folder_of({"mpp.js": "text(1 + 1)", "node.js": "console.log(1 + 1)"})
    commands: list[Command] = [[MPP, "exec", scripts / "mpp.js"], ["node", scripts / "node.js"]]
    process, node = (cost.ms for cost in race(commands, env))

    with stdio([*SERVE, "--code-mode"], env) as client:

        def ms(tool: str, **arguments: object) -> float:
            started = time.perf_counter()
            assert not client.call(tool, **arguments)["isError"]
            return (time.perf_counter() - started) * 1e3

        listed = json.dumps(client.ask("tools/list", {})["tools"], separators=(",", ":"), ensure_ascii=False)
        warm = statistics.median(ms("exec", code="text(1 + 1)") for _ in range(1000))
        search = statistics.median(ms("tools_search", query="returns input") for _ in range(50))

    rows = [
        [
            "`exec` over MCP, warm, in a new instance",
            f"{warm:.2f} ms",
            f"{node:.0f} ms",
            f"{node / warm:.0f} ×",
            "≥ 50 ×",
        ],
        ["`mpp exec`, whole process", f"{process:.1f} ms", f"{node:.0f} ms", f"{node / process:.1f} ×", ""],
    ]
    table(["A trivial script", "MPP", "Starting `node`", "Faster by", "Goal"], rows)
    chart("A trivial script, beside starting node", node / warm)
    rows = [
        ["The four definitions, as JSON", f"{len(tokenizer.compile().encode(listed).ids)} tokens", "≤ 500"],
        ["`tools_search`", f"{search:.1f} ms", ""],
    ]
    table([f"With {TOOLS} packages installed", "MPP", "Goal"], rows)


if __name__ == "__main__":
    main()
