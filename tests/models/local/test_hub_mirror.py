import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROGRAM = """
from evenhand.models.local.checkpoint import find_checkpoint
checkpoint = find_checkpoint("some/model")
print(checkpoint.commit, checkpoint.base)
try:
    checkpoint.file("modules.json")
except OSError:
    print("not taken for absent")
"""
COMMIT = "a" * 40


class Mirror(BaseHTTPRequestHandler):
    """It describes a model, lists no tree, and answers with a bare 404 for every file."""

    def do_GET(self):
        is_known = self.path.startswith("/api/models/some/model") and "/tree/" not in self.path
        model = {"id": "some/model", "sha": COMMIT, "siblings": [{"rfilename": "modules.json"}]}
        body = json.dumps(model).encode() if is_known else b""
        self.send_response(200 if is_known else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET


def test_a_mirror_that_lists_no_tree_still_tells_an_absent_file_from_a_failed_download(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        server.shutdown()
    assert done.stdout == f"{COMMIT} None\nnot taken for absent\n", done.stderr
