# Writes outcomes as JSON lines. Loading the json gem here could clash with the bundle's release of it.
module Fixhunt
  OUTCOMES = File.open(File.join(ENV.fetch("FIXHUNT_EXCHANGE"), "outcomes.jsonl"), "ab").tap { |file| file.sync = true }
  RAISED = ENV["FIXHUNT_RAISED"] && File.open(File.join(ENV.fetch("FIXHUNT_EXCHANGE"), "raised.jsonl"), "ab").tap { |file| file.sync = true }
  WANTED = ENV.fetch("FIXHUNT_ONLY_LINES", "").dup.force_encoding("UTF-8").split("\n").map { |id| id.sub(/ #\d+\z/, "") }

  def self.started
    ::FixhuntMarks.started if defined?(::FixhuntMarks)
  end

  def self.report(id, outcome)
    ::FixhuntMarks.finished(id, outcome) if defined?(::FixhuntMarks)
    OUTCOMES.write("#{json([id, outcome])}\n")
  end

  def self.raised(id, error)
    return unless RAISED && error

    frames = Array(error.backtrace).map { |line| line.b.match(/\A(.+?):(\d+)(?::in [`'](.*)')?/) }.compact
    RAISED.write("#{json([id, [error.class.name], error.message, frames.map(&:captures)])}\n")
  end

  def self.json(value)
    return "[#{value.map { |each| json(each) }.join(", ")}]" if value.is_a?(Array)

    %("#{value.to_s.dup.force_encoding("UTF-8").scrub.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) }}")
  end
end
