# Runs inside the sandbox: each program of programs.txt in turn, with a line for each on stdout.
#
# Programs share a process, which is many times faster than a fork for each. What one leaks can only
# make a false lead, since every finding is run again by itself.
module FixhuntRunner
  CPU_SECONDS = 0.15
  WALL_SECONDS = 5
  MAX_OUTPUT = 8000
  MAX_MEMORY = 1 << 30
  NEEDS_FILES = /\b(?:File|Dir|IO|Pathname|open\(|require_relative|DATA|__dir__)|"\.\//.freeze
  # These change the interpreter for good, so the next program gets a new one.
  LEAVES_TRACES = /\$[a-z_;]|\bdef (?:self|[A-Z])|^(?:private|public|include|extend|alias|undef)\b|\b(?:END|at_exit
    |ENV|STDOUT|Object|Kernel|require|srand|freeze|class\ (?:<<|Array|Hash|Integer|String|Symbol))/x.freeze
  # Slow to load, and harmless to have loaded.
  PRELOADED = %w[bigdecimal erb json openssl set uri].freeze
  REPORT = /\0fixhunt (\w+) ([\w:]*)\0/n.freeze

  Program = Struct.new(:number, :entry, :files) do
    def needs_files?
      files.size > 1 || files.fetch(entry).match?(NEEDS_FILES)
    end

    def leaves_traces?
      needs_files? || files.fetch(entry).match?(LEAVES_TRACES)
    end
  end

  # How code prints depends on its spelling and its line, which a fix may well change.
  module Opaque
    def inspect
      "#<#{self.class}>"
    end
  end

  class << self
    def main
      $VERBOSE = nil
      [Regexp, Proc].each { |kind| kind.prepend(Opaque) }
      programs = File.readlines("programs.txt", chomp: true).map.with_index { |*parts| program_of(*parts) }
      required = programs.flat_map { |program| program.files.values.join.scan(/require ["'](\w+)/) }
      (required.flatten & PRELOADED).each { |name| require name }
      programs.slice_after(&:leaves_traces?).each { |group| relay(group) until group.empty? }
    end

    private

    def program_of(line, number)
      entry, *words = line.split(",", -1).map { |word| [word].pack("H*").force_encoding("UTF-8") }
      Program.new(number, entry, words.each_slice(2).to_h)
    end

    # Has one fork run the programs, and takes out those that it finished and any that it got stuck in.
    def relay(programs)
      reader, writer = IO.pipe
      child = fork { work(programs, writer) }
      writer.close
      heard = "".b
      while (program = programs.shift) && (report = next_report(reader, child, heard))
        $stdout.syswrite("#{program.number} #{report[1]} #{report[2]} #{report.pre_match.unpack1('H*')}\n")
        heard = report.post_match
      end
      Process.kill(:KILL, child)
      Process.wait(child)
      reader.close
    end

    def next_report(reader, child, heard)
      waits = WALL_SECONDS / CPU_SECONDS
      until (report = REPORT.match(heard)) || heard.bytesize > MAX_OUTPUT || waits.negative?
        next heard << reader.readpartial(MAX_OUTPUT) if IO.select([reader], nil, nil, CPU_SECONDS)

        Process.kill(:USR1, child)
        waits -= 1
      end
      report
    rescue EOFError
      nil
    end

    def work(programs, writer)
      Process.setrlimit(:AS, MAX_MEMORY) if RUBY_PLATFORM.include?("linux")
      STDOUT.reopen(writer)
      STDERR.reopen(File::NULL, "w")
      # By the time used, since the time passed depends on what else the machine does.
      trap(:USR1) { exit!(1) if cpu_time > @started + CPU_SECONDS }
      *others, last = programs
      names = top_level_names
      others.each do |program|
        report(writer, attempt(program))
        forget_all_but(*names)
      end
      # The first to be registered runs last, after the program's own.
      at_exit { report(writer, @last_ending) && exit!(0) }
      @last_ending = attempt(last)
    end

    def attempt(program)
      @started = cpu_time
      return "unparsed " unless (code = compiled(program))

      program.needs_files? ? load_from_folder(program) : code.eval
      "ok "
    rescue Exception => e
      e.is_a?(SystemExit) && e.success? ? "ok " : "error #{e.class.to_s.delete('^A-Za-z0-9_:')}"
    end

    def compiled(program)
      program.files.to_h { |name, text| [name, RubyVM::InstructionSequence.compile(text, name)] }[program.entry]
    rescue SyntaxError, ArgumentError, EncodingError
      nil
    end

    def load_from_folder(program)
      Dir.mkdir("p#{program.number}")
      Dir.chdir("p#{program.number}")
      program.files.each { |name, text| File.write(name, text) }
      load($0 = program.entry)
    end

    def report(writer, ending)
      STDOUT.flush unless STDOUT.closed?
      writer.syswrite("\0fixhunt #{ending}\0")
    end

    def cpu_time
      Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
    end

    def top_level_names
      methods = Object.private_instance_methods(false) + Object.instance_methods(false)
      [methods, Object.constants, TOPLEVEL_BINDING.receiver.instance_variables]
    end

    def forget_all_but(*kept)
      methods, constants, variables = top_level_names.zip(kept).map { |now, before| now - before }
      methods.each { |name| Object.remove_method(name) }
      constants.each { |name| Object.send(:remove_const, name) }
      variables.each { |name| TOPLEVEL_BINDING.receiver.remove_instance_variable(name) }
    end
  end
end

FixhuntRunner.main
