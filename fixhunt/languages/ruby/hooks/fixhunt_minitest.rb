# Makes Minitest report each test. Loaded into every Ruby process through RUBYOPT, since Minitest 6 looks
# for no plug-ins. It waits for Minitest to be defined: requiring it here could pick another release than
# the bundle's.
require_relative "fixhunt_marks" if ENV["FIXHUNT_PROBING"] && ENV["FIXHUNT_EXCHANGE"]

module Fixhunt
  module MinitestRun
    def run(*)
      return super if ENV["FIXHUNT_INSIDE_RUNNER"] || !ENV["FIXHUNT_EXCHANGE"]

      ENV["FIXHUNT_INSIDE_RUNNER"] = "1"
      require_relative "fixhunt_report"
      super
    end

    def init_plugins(*)
      super.tap { reporter << Fixhunt.minitest_reporter if Fixhunt.respond_to?(:report) }
    end
  end

  def self.minitest_reporter
    reporter = Minitest::AbstractReporter.new
    def reporter.prerecord(*)
      Fixhunt.started
    end

    def reporter.record(result)
      # A spec's tests are numbered in the order of their definition.
      id = "#{result.klass}::#{result.name.sub(/\Atest_\d{4}_/, "")}"
      Fixhunt.report(id, result.skipped? ? "skipped" : result.passed? ? "passed" : "failed")
      Fixhunt.raised(id, result.failure.error) unless result.passed? || result.skipped?
    end
    reporter
  end

  name_of = Module.instance_method(:name)
  TracePoint.new(:class) do |point|
    next unless name_of.bind(point.self).call == "Minitest"

    point.self.singleton_class.prepend(MinitestRun)
    point.disable
  end.enable
end
