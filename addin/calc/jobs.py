"""The process that runs a menu item's job. `menu` talks to it in lines of JSON."""

import json
import sys

from addin.hosts import jobs


def main() -> None:
    """Read a request, say where to save the workbook, wait until it is saved, and run the job."""
    job, copy = jobs.prepare("calc", **json.loads(sys.stdin.readline()))
    try:
        print(json.dumps(copy), flush=True)
        if sys.stdin.readline():
            output, message = jobs.run(job)
            print(json.dumps([str(output or ""), message]))
    finally:
        jobs.discard(job)


if __name__ == "__main__":
    main()
