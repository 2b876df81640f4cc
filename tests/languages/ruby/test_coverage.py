import re

import pytest

from tests.languages.running import probe, trials_in
from tests.projects import commit, scan_folder, write

# Each name says whether the code that it stands in runs.
PROGRAM = """\
# frozen_string_literal: true
=begin
A comment.
=end
face = "😀é" + "yes1"
def called(yes2, given = :no1, missing: :yes3) = given ? :yes4 : :no2
def idle(no3); end
def empty(yes5) end
raise "a value changed" unless empty(1).nil? && called(1, 2) == :"yes\\x34" && "a".frozen?
face.size.zero? and :no4.size
face or :no5.size
face ||= :no6
:no7.size if face.empty?
:yes6.size unless face.empty?
if face.empty? then :no8.size elsif :yes7.size then :yes8.size elsif :no9.size then 0 else :no10.size end
case face
when Integer then :no11.size
when /é|yes9/ then :yes10.size
when :no12 then 0
end
[].each { |no13| no14 }
[1].each do |yes11|
  next if face
  :no15.size
end
idle = ->(no16) { 0 }
nil&.fetch(:no17)
nil&.size = :no18
face&.count("yes12")
rounds = 0
begin rounds += :yes13.size end while rounds.negative?
raise "the loop did not run" if rounds.zero? || defined?(face && missing) != "expression"
begin
  Integer("x")
  :no19.size
rescue ArgumentError
  :yes14.size
else
  :no20.size
ensure
  :yes15.size
end
(Integer("1") rescue :no21).abs
print(<<~ONE) if face.empty?
  no22 #{face}
ONE
print <<~'TWO' unless face.empty?
  yes16
TWO
class Shape
  attr_reader :yes17
  def self.idle = :no23
  def area() :no24 end
end
raise "a line moved" unless __LINE__ == 55 && idle && DATA.read.start_with?("data")
__END__
data
"""
NAMES = r"\b(?:yes|no)\d+"


@pytest.mark.parametrize(("file", "start", "newline"), [("main.rb", "", "\n"), ("é x.rb", "\ufeff", "\r\n")])
def test_only_code_that_ran_is_reached(tmp_path, file, start, newline):
    write(tmp_path, {file: (start + PROGRAM.replace("\n", newline)).encode(), "unused.rb": "no25"})
    with trials_in(tmp_path, f"ruby -w '{file}'") as trials:
        _, reached, run = probe(trials, NAMES, "ruby")
    assert (run.exit, run.stderr) == (0, "")
    assert {name: tests and bool(tests) for name, tests in reached.items()} == {
        name: name.startswith("yes") or frozenset() for name in [*re.findall(NAMES, PROGRAM), "no25"]
    }


def labels(result):
    return {each.site.line: each.coverage.value for each in (*result.safe_sites, *result.unproven_sites)}


LIBRARY = """
    def passing(n)
      n == 0
    end

    def failing(n)
      n == 0
    end

    def skipped(n)
      n == 0
    end

    def half(n)
      if n
        1
      else
        2
      end
    end
"""
SPEC = """
    require "sizes"
    RSpec.describe "sizes" do
      it("passes") { expect([passing(0), half(1)]).to eq [true, 1] }
      it("fails") { expect(failing(0)).to be false }
      pending("waits") { expect(skipped(0)).to be false }
    end
"""


def test_the_safe_patch_has_what_passing_tests_ran_in_all_its_parts(tmp_path):
    commit(write(tmp_path, {"lib/sizes.rb": LIBRARY, "spec/sizes_spec.rb": SPEC}))
    original = (tmp_path / "lib/sizes.rb").read_text()
    halved = original.replace("if n\n    1\n  else\n    2", "unless n\n    2 + 0\n  else # one\n    1 + 0")
    write(tmp_path, {"lib/sizes.rb": halved.replace("n == 0", "n.zero?")})
    result = scan_folder(tmp_path, "rspec", base="HEAD")
    assert labels(result) == {2: "exercised", 6: "not_exercised", 10: "not_exercised", 14: "not_exercised"}
    assert [each.site.line for each in result.safe_sites] == [2]


def test_a_hunk_with_a_branch_of_its_own_or_a_test_that_marks_upset_is_unknown(tmp_path):
    library = "def one\n  1\nend\n\ndef two\n  2\nend\n\ndef three\n  3\nend\n"
    test = """
        require "minitest/autorun"
        require "./numbers"
        describe "numbers" do
          it("adds") { _(one + two).must_equal 3 }
          it("is short") { _(File.size("numbers.rb") / 100 + three).must_equal 3 }
        end
    """
    commit(write(tmp_path, {"numbers.rb": library, "test.rb": test}))
    write(
        tmp_path, {"numbers.rb": library.replace("1", "0 + 1").replace("2", "2 || 5").replace("3", "1 + 2")}
    )
    result = scan_folder(tmp_path, "ruby test.rb", base="HEAD")
    assert labels(result) == {2: "exercised", 6: "unknown", 10: "unknown"}


def test_frozen_strings_need_the_whole_file_to_have_run(tmp_path):
    files = {
        "whole.rb": 'def greet = "hello"\n',
        "part.rb": 'def shout(loud)\n  text = "a"\n  text << "!" if loud\n  text\nend\n',
        "main.rb": 'load "whole.rb"\nload "part.rb"\nputs greet, shout(nil)\n',
    }
    commit(write(tmp_path, files))
    write(tmp_path, {file: f"# frozen_string_literal: true\n\n{text}" for file, text in files.items()})
    result = scan_folder(tmp_path, "ruby main.rb", base="HEAD")
    assert [each.site.file for each in result.unproven_sites] == ["part.rb"]
    assert len(result.safe_sites) == 2
