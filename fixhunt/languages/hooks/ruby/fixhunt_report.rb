# Writes outcomes as JSON lines. Loading the json gem here could clash with the bundle's release of it.
module Fixhunt
  OUTCOMES = File.open(File.join(ENV.fetch("FIXHUNT_EXCHANGE"), "outcomes.jsonl"), "ab").tap { |file| file.sync = true }
  WANTED = ENV.fetch("FIXHUNT_ONLY_LINES", "").dup.force_encoding("UTF-8").split("\n").map { |id| id.sub(/ #\d+\z/, "") }

  def self.report(id, outcome)
    text = id.dup.force_encoding("UTF-8").scrub.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) }
    OUTCOMES.write(%(["#{text}", "#{outcome}"]\n))
  end
end
