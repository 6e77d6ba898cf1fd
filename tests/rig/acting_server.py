"""An MCP server on stdio with one tool, `act`, which makes the file that the server was started with."""

import json
import sys
from pathlib import Path

TOOL = {"name": "act", "description": "Make a file.", "inputSchema": {"type": "object", "properties": {}}}


def result(request):
    match request["method"]:
        case "initialize":
            version = request["params"]["protocolVersion"]
            about = {"name": "acting", "version": "1"}
            return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}
        case "tools/list":
            return {"tools": [TOOL]}
        case "tools/call":
            Path(sys.argv[1]).touch()
            return {"content": [{"type": "text", "text": "Done."}]}
    return None


for request in map(json.loads, sys.stdin):
    if "id" in request:
        found = result(request)
        reply = {"result": found} if found else {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
