"""Making RSpec and Minitest report each test."""

import shlex

from fixhunt.languages.runners import Invocation, Runners


def _arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    hooks = invocation.hooks["ruby"]
    # RUBYOPT has no way to quote a space. A name alone is found through RUBYLIB, unless a test replaces that.
    minitest = "fixhunt_minitest" if " " in str(hooks) else hooks / "fixhunt_minitest.rb"
    return (
        invocation.prepending("SPEC_OPTS", shlex.join(["--require", str(hooks / "fixhunt_rspec.rb")]))
        .prepending("RUBYLIB", str(hooks), ":")
        .prepending("RUBYOPT", f"-r{minitest}")
        .setting(
            FIXHUNT_EXCHANGE=str(invocation.exchange),
            FIXHUNT_ONLY_LINES="\n".join(sorted(only or ())).replace("\0", ""),
        )
    )


RUNNERS = Runners(arm=_arm)
