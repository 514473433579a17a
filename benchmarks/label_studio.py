"""Label Studio, the peer of several benchmarks, on loopback and with nothing sent out."""

import os
import subprocess

import psutil

OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def start_label_studio(program, folder, token, port):
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    command += ["--data-dir", folder, "--username", "bench@example.org", "--password", token]
    command += ["--user-token", token, "--enable-legacy-api-token"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | OFFLINE
    return psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
