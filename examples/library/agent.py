import json
import subprocess

command = ["mcp-attrib", "wrap", "--name", "files", "--", "mcp-server-filesystem", "."]

with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline()) if "id" in message else None

    me = {"name": "my-agent", "version": "1.0.0"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me}
    send(id=1, method="initialize", params=hello)
    send(method="notifications/initialized")
    call = {"name": "list_directory", "arguments": {"path": "."}}
    print(send(id=2, method="tools/call", params=call)["result"]["content"][0]["text"])
