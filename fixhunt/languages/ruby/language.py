"""What a scan needs of Ruby."""

import re
from collections.abc import Iterator, Sequence

from fixhunt.domain.fix import Fix
from fixhunt.languages.language import Language, Recipe, Situation
from fixhunt.languages.ruby.call_sites import call_sites
from fixhunt.languages.ruby.probe import RubyProbe
from fixhunt.languages.ruby.syntax import GRAMMAR
from fixhunt.project import Project

# Gems go into the home folder, which set-up keeps, and where no linter or test looks for files.
_INSTALL = 'bundle config set --global path "$HOME/.bundle/gems" && bundle install'


class Ruby(Language):
    name = "ruby"
    build_error = re.compile(
        r"(?m)\((?:SyntaxError|LoadError)\)$|^\s*(?:SyntaxError|LoadError):"
        r"|^Could not (?:find gem|locate Gemfile)"
    )
    no_tests = re.compile(
        r"(?m)^No examples found\.|^0 (?:runs|tests), 0 assertions|^Don't know how to build task"
    )
    dependency_files = ("Gemfile", "Gemfile.lock", "gems.rb", "gems.locked", "*.gemspec", ".ruby-version")
    runtime_command = "ruby --version"
    call_sites = staticmethod(call_sites)
    probe = RubyProbe

    def recipes(self, situation: Situation) -> Iterator[Recipe]:
        project = situation.project
        run = _test_command(project)
        if not project.find("Gemfile", "gems.rb", upwards=True):
            yield Recipe(run)
            return
        ready = situation.setup is not None or (situation.own and situation.succeeds("bundle check"))
        needed = not (situation.own and situation.run) or "bundle" in str(situation.run)
        yield Recipe(run and f"bundle exec {run}", _INSTALL if needed and not ready else None)

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return GRAMMAR.same_syntax_tree(source, fixes)


def _test_command(project: Project) -> str | None:
    if project.find(".rspec", "spec/**/*_spec.rb") and "minitest" not in project.text("spec/spec_helper.rb"):
        return "rspec"
    # Rake's default task often runs RuboCop too.
    if re.search(r"TestTask|task\W+test\b|load_tasks", project.text("Rakefile")):
        return "rake test"
    if project.find("test/**/*_test.rb", "test/**/test_*.rb"):
        return (
            """ruby -Ilib -Itest -e 'Dir["test/**/{*_test,test_*}.rb"].sort.each { |f| require "./#{f}" }'"""
        )
    return None


LANGUAGE = Ruby()
