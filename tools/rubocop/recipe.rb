# Prints how a person applies a cop's correction as a hunt did: RELEASE RUBY FLAG COP FILE.
require "json"

release, ruby, flag, cop, file = ARGV
file = file.sub(%r{\A\./(?=\w)}, "")
configuration = "AllCops:\n  TargetRubyVersion: #{ruby}\n  NewCops: disable\n  SuggestExtensions: false\n"
command = ["rubocop", "_#{release}_", flag, "--only", cop, file]
puts JSON.generate(command: command, files: { ".rubocop.yml" => configuration })
