"""Audit and open a result with an installed command, away from the checkout. With --bare, it has no extras."""

import random
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

SUBJECTS = ["ship sail harbour navy fleet", "corn wheat harvest farm bread", "court judge trial jury verdict"]

with tempfile.TemporaryDirectory() as folder:
    texts = (" ".join(random.Random(n).choices(SUBJECTS[n % 3].split(), k=30)) for n in range(300))
    rows = (f"{1800 + n // 10},{('Whig', 'Tory')[n // 10 % 2]},{text}" for n, text in enumerate(texts))
    Path(folder, "texts.csv").write_text("\n".join(["year,party,text", *rows]))
    audit = "audit texts.csv --time year --by party --effects party+year --topics 3 --runs 4 --iterations 200 --out out"
    subprocess.run([sys.argv[1], *audit.split()], cwd=folder, check=True)
    assert "harbour" in Path(folder, "out/report.html").read_text("utf-8")
    with subprocess.Popen([sys.argv[1], "open", "out", "--no-browser"], cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"harbour" in direct.open(server.stdout.readline().split()[-1].decode()).read()
        finally:
            server.terminate()
    if "--bare" in sys.argv:
        demo = subprocess.run([sys.argv[1], "demo"], cwd=folder, capture_output=True, text=True)
        assert demo.returncode == 2, demo.stderr
        assert 'pip install ".[demo]"' in demo.stderr
