# Makes RSpec report each example, whatever its formatters. Loaded through SPEC_OPTS.
require_relative "fixhunt_report"

module Fixhunt
  module RSpecReporter
    def example_started(example)
      Fixhunt.started
      super
    end

    def example_finished(example)
      status = example.execution_result.status
      Fixhunt.report(Fixhunt.example_id(example), status == :pending ? "skipped" : status.to_s)
      Fixhunt.raised(Fixhunt.example_id(example), example.execution_result.exception) if status == :failed
      super
    end

    # A file that doesn't load, or a suite's hook that raises.
    def notify_non_example_exception(exception, context)
      Fixhunt.report(context[%r{loading \./(.+)\.$}, 1] || context.lines.first.strip, "failed")
      super
    end
  end

  module RSpecSelection
    def filtered_examples
      super.select { |example| WANTED.include?(Fixhunt.example_id(example)) }
    end
  end

  # An example without a description gets one from its matcher, which a fix may reword. Its place is steady.
  def self.example_id(example)
    unnamed = ->(each) { each.metadata[:description_args].join.empty? }
    group = example.example_group
    name = example.full_description
    if unnamed.call(example)
      name = "#{group.metadata[:full_description]} (example #{group.examples.select(&unnamed).index(example).to_i + 1})"
    end
    "#{example.metadata[:rerun_file_path].delete_prefix("./")}::#{name}"
  end
end

unless ENV["FIXHUNT_INSIDE_RUNNER"]
  ENV["FIXHUNT_INSIDE_RUNNER"] = "1"
  RSpec::Core::Reporter.prepend(Fixhunt::RSpecReporter)
  RSpec::Core::ExampleGroup.singleton_class.prepend(Fixhunt::RSpecSelection) unless Fixhunt::WANTED.empty?
end
