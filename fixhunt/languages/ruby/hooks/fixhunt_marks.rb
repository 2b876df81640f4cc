# Logs the marks that run, between the start and the end of each test. Only the instrumented run loads it.
module FixhuntMarks
  # Opened now, since a test may fake the file system. Every process appends whole lines.
  LOG = File.open(File.join(ENV.fetch("FIXHUNT_EXCHANGE"), "marks.log"), "ab")
  SEEN = {}

  def self.hit(number)
    return if SEEN[number]

    SEEN[number] = true
    write(number)
  end

  def self.started
    SEEN.clear
    write("started")
  end

  def self.finished(id, outcome)
    SEEN.clear
    write("#{outcome} #{Fixhunt.json(id)}")
  end

  def self.write(text)
    LOG.syswrite("#{$$} #{text}\n")
    nil
  rescue IOError, SystemCallError
    nil # a daemon closes every file
  end
end
