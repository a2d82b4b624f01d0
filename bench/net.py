"""`net-open/fetch` of a large body, beside curl. Each writes what it got to /dev/null."""

import json
import os

from common import MPP, Command, corpus, once, race, site, table, user

MB = 1 << 20


def main() -> None:
    text = "".join(page["html"] for page in corpus("mixed")).encode()
    bodies = {"3MB.html": text[: 3 * MB], "30MB.html": text[: 30 * MB], "30MB.bin": os.urandom(30 * MB)}
    with site(bodies) as server:
        env, rows = user(server), []
        once([MPP, "install", "net-open", "--yes"], env)
        for name in bodies:
            fetch: Command = [MPP, "run", "net-open/fetch", "--input", json.dumps({"url": server.url(name)})]
            mpp, curl = race([fetch, ["curl", "-sf", "--cacert", server.ca, server.url(name)]], env, rounds=9)
            rows.append([name, f"{mpp.ms:.0f} ms", f"{curl.ms:.0f} ms", f"{mpp.ms / curl.ms:.1f} ×"])
    table(["HTTPS body", "`mpp run net-open/fetch`", "`curl`", "Ratio (goal at 30 MB: ≤ 2 ×)"], rows)


if __name__ == "__main__":
    main()
