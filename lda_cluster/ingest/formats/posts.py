"""Posts whose text is not all in their own field, in the JSON of Twitter and Slack."""

import re
from typing import Any

MENTION = re.compile(r"<[@#!][^<>]{1,100}>")  # Slack writes a user or channel as its id
SLACK_EVENTS = re.compile(r"(channel|group)_(join|leave|archive|unarchive|name)")
SLACK_TIME = "ts"  # every message has this key
ATTACHED = ("pretext", "title", "text")


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def tweets_of_page(page: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The tweets in an answer of Twitter's API v2, each with the text of those that it refers to."""
    if not (isinstance(page.get("includes"), dict) and (tweets := _objects(page.get("data")))):
        return None
    texts = {str(each.get("id")): each.get("text") for each in _objects(page["includes"].get("tweets"))}
    for tweet in tweets:
        for reference in _objects(tweet.get("referenced_tweets")):
            reference.setdefault("text", texts.get(str(reference.get("id"))))
    return tweets


def with_whole_text(post: dict[str, Any]) -> dict[str, Any]:
    """A retweet's own text is cut short, and a bot's is in its attachments. Any other object stays as it is."""
    for reference in _objects(post.get("referenced_tweets")):
        if reference.get("type") == "retweeted" and reference.get("text"):
            return post | {"text": reference["text"]}
    if post.get("type") == "message" and SLACK_TIME in post:
        attached = [each.get(name) for each in _objects(post.get("attachments")) for name in ATTACHED]
        text = post.get("text") or "\n".join(part for part in attached if isinstance(part, str))
        is_event = SLACK_EVENTS.fullmatch(str(post.get("subtype")))
        return post | {"text": "" if is_event else MENTION.sub("", str(text))}
    return post
