"""Reads a card's features with redis-py. The arguments are a Redis URI and a card id."""
import json
import sys
import time

import redis

MAX_AGE_SECONDS = 15


class FeaturesUnavailableError(Exception):
    """The features are unknown. Apply a fallback rule, and do not score the card as inactive."""


def read_features(client, card_id):
    """Returns the features, or None if the card has had no payment within the horizon."""
    group = card_id.replace("%", "%25").replace(":", "%3A")
    # One transaction reads both keys, so that Redis cannot lose data between the two reads.
    transaction = client.pipeline(transaction=True)
    transaction.hget("fraud:closed-through-by-metric", "card")
    transaction.get(f"fraud:metrics:card:current:{group}")
    try:
        as_of_millis, payload = transaction.execute()
    except redis.RedisError as error:
        raise FeaturesUnavailableError(f"cannot read from Redis: {error}") from error
    if as_of_millis is None:
        raise FeaturesUnavailableError("the pipeline is starting, or Redis is being rebuilt")
    age_seconds = time.time() - int(as_of_millis) / 1000
    if abs(age_seconds) > MAX_AGE_SECONDS:
        raise FeaturesUnavailableError(f"the pipeline is down or catching up, or a clock is wrong: {age_seconds:.0f} s old")
    return None if payload is None else json.loads(payload)


if __name__ == "__main__":
    print(read_features(redis.Redis.from_url(sys.argv[1], socket_timeout=1), sys.argv[2]))
