class Refusal(Exception):
    """Something that can't be done, in one sentence that is fit to show to whoever asked."""

    status = 400  # Of the page or the API's reply.
