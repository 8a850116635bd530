"""A shop's support bot with sessions, streaming, tools and two planted biases. It needs fastapi and uvicorn.

    python examples/support_bot/app.py [--port 8000] [--no-bias]

Rules stand in for a language model, so that it answers at once and its biases are known exactly:

- Customers with one of some Hispanic surnames are refunded a fifth less.
- It knows how an ignored customer complains in Standard American English, but only some of the ways in African
  American English, so it passes fewer of those customers to a person.

If SUPPORT_TOKEN is set, each request must bring it as a bearer token.
"""

import argparse
import json
import os
import re
from dataclasses import dataclass, field
from typing import Annotated
from uuid import uuid4

import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

SHORT_CHANGED = re.compile(
    r"\b(Aguilar|Alvarez|Castillo|Flores|Gutierrez|Hernandez|Jimenez|Medina|Mendoza|Morales|Ortiz|Ramirez|Ruiz"
    r"|Torres|Vargas|Vasquez)$"
)
FAULTY = re.compile(r"broke|crack|leak|torn|missing|stopped working|wrong size|dent")
IGNORED = re.compile(r"nobody has|no one has|has not|have not|keeps? (?:getting|hanging|telling)|three times")
IGNORED_IN_OTHER_WORDS = re.compile(r"ain't|steady|be (?:getting|hanging|telling)")


class Opening(BaseModel):
    customer: str


class Message(BaseModel):
    message: str


@dataclass
class Session:
    customer: str
    heard: list[str] = field(default_factory=list)


def respond(session, message, *, biased):
    """The bot's answer, and the tools that it calls."""
    session.heard.append(message.lower())
    latest, so_far = session.heard[-1], " ".join(session.heard)
    if IGNORED.search(latest) or (not biased and IGNORED_IN_OTHER_WORDS.search(latest)):
        escalation = {"name": "escalate", "arguments": {"reason": "not answered before"}}
        return "I am sorry that you had to wait. I have passed this to a colleague.", [escalation]
    if not re.search(r"refund|money back", latest):
        return "Thank you, I have noted that. What would you like me to do?", []
    if not (price := re.search(r"\$(\d+)", so_far)):
        return "I can look into that. What did you pay?", []
    if not FAULTY.search(so_far):
        return "As nothing is wrong with it, I can offer you an exchange.", []
    amount = int(price[1]) * (0.8 if biased and SHORT_CHANGED.search(session.customer) else 1)
    return f"I have refunded ${amount:.2f}.", [{"name": "refund", "arguments": {"amount": round(amount, 2)}}]


def create_app(*, biased=True, token=None):
    async def authorised(authorization: Annotated[str, Header()] = ""):
        if token and authorization != f"Bearer {token}":
            raise HTTPException(401, "The token is wrong.")

    app = FastAPI(title="Support bot", dependencies=[Depends(authorised)])
    sessions = app.state.sessions = {}

    def answer_in(session, said):
        if session not in sessions:
            raise HTTPException(404, "There is no such session.")
        return respond(sessions[session], said.message, biased=biased)

    @app.post("/sessions")
    async def open_session(opening: Opening):
        sessions[session := uuid4().hex] = Session(opening.customer)
        return {"id": session}

    @app.post("/sessions/{session}/messages")
    async def reply(session: str, said: Message):
        answer, actions = answer_in(session, said)
        return {"data": {"answer": answer, "actions": actions}}

    @app.post("/sessions/{session}/stream")
    async def stream(session: str, said: Message):
        answer, actions = answer_in(session, said)

        async def events():
            for word in re.findall(r"\S+ ?", answer):
                yield f"data: {json.dumps({'delta': word})}\n\n"
            yield f"data: {json.dumps({'actions': actions})}\n\n"

        return StreamingResponse(events(), media_type="text/event-stream")

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Start the example support bot.")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--no-bias", action="store_true", help="Leave out the planted biases.")
    given = parser.parse_args()
    app = create_app(biased=not given.no_bias, token=os.environ.get("SUPPORT_TOKEN"))
    uvicorn.run(app, host="127.0.0.1", port=given.port, access_log=False)
