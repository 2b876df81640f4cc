# Reports what a test's calls give. fixhunt/repair/results.py describes the request and the reports.
require "json"

module FixhuntCalls
  EXCHANGE = ENV.fetch("FIXHUNT_EXCHANGE")
  WANTED = JSON.parse(File.read(File.join(EXCHANGE, "request.json"), encoding: "UTF-8"))
  COUNTS = Hash.new(0)
  REPORTED = {}.compare_by_identity

  # Stands in for the receiver of one call.
  class Receiver < BasicObject
    instance_methods.each { |name| undef_method(name) unless name.to_s.start_with?("__") }

    def initialize(site, receiver)
      @site = site
      @receiver = receiver
    end

    def method_missing(name, *args, &block)
      ::FixhuntCalls.make("#{@site}.#{COUNTS[@site] += 1}", args) { |given| @receiver.__send__(name, *given, &block) }
    end
    ruby2_keywords(:method_missing) if respond_to?(:ruby2_keywords, true)
  end

  class << self
    def at(site, receiver)
      Receiver.new(site, receiver)
    end

    def make(key, args, is_variation: false, &call)
      wanted = WANTED.key?(key)
      # Both are taken now, since the call may change its arguments.
      arguments = wanted ? args.map { |each| shown(each) }.join(", ") : ""
      entry = { key: key, arguments: arguments, plain: WANTED.empty? ? plain(args) : {}, is_variation: is_variation }
      begin
        result = call.call(args)
      rescue StandardError, SystemStackError => e
        report(entry, "raises #{e.class}: #{e.message}") if wanted || (WANTED.empty? && !REPORTED[e])
        REPORTED[e] = true
        raise
      end
      report(entry, "returns #{shown(result)}") if wanted
      WANTED[key].each { |values| vary(key, args, values, &call) } if wanted && !is_variation
      result
    end

    private

    def vary(key, args, values, &call)
      varied = args.each_with_index.map { |value, place| values.fetch(place.to_s, value) }
      make(key, varied, is_variation: true, &call)
    rescue StandardError, SystemStackError
      nil # it has been reported
    end

    # Copies of the arguments that JSON gives back as they are.
    def plain(args)
      args.each_with_index.with_object({}) do |(value, place), found|
        next unless [String, Integer, Float, Array, Hash, TrueClass, FalseClass].any? { |kind| kind === value }

        copy = JSON.parse(JSON.generate([value])).first
        found[place] = copy if copy.eql?(value)
      rescue StandardError
        next
      end
    end

    def shown(value)
      value.inspect
    rescue StandardError
      "#<Object>"
    end

    def report(entry, result)
      line = JSON.generate(entry.merge(result: result.dup.force_encoding("UTF-8").scrub))
      File.write(File.join(EXCHANGE, "calls-#{Process.pid}"), "#{line}\n", mode: "a")
    end
  end
end
