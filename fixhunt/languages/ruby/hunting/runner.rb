# Runs inside the sandbox: each program of programs.txt in a fork, with a line for each on stdout.
#
# It is one module of singleton methods, so that a program finds Ruby's own names and no others.
module FixhuntRunner
  CPU_SECONDS = 0.15
  WALL_SECONDS = 5
  MAX_OUTPUT = 8000
  MAX_MEMORY = 1 << 30
  NEEDS_FILES = /\b(?:File|Dir|IO|Pathname|open|require_relative|DATA|__dir__)\b/.freeze
  # Slow to load, and harmless to have loaded.
  PRELOADED = %w[bigdecimal erb json openssl set uri].freeze
  LAST_WORD = "\0fixhunt\0".b.freeze

  class << self
    def main
      $VERBOSE = nil
      programs = File.readlines("programs.txt", chomp: true).map { |line| words_in(line) }
      (programs.join.scan(/require ["'](\w+)/).flatten & PRELOADED).each { |name| require name }
      programs.each_with_index do |(entry, *words), number|
        ending, error, output = attempt(entry, words.each_slice(2).to_h, "p#{number}")
        $stdout.syswrite("#{number} #{ending} #{error} #{output.to_s.unpack1('H*')}\n")
      end
    end

    private

    def words_in(line)
      line.split(",", -1).map { |word| [word].pack("H*").force_encoding("UTF-8") }
    end

    def attempt(entry, files, folder)
      code = files.to_h { |name, text| [name, RubyVM::InstructionSequence.compile(text, name)] }
    rescue SyntaxError, ArgumentError, EncodingError
      ["unparsed"]
    else
      in_fork do
        next code.fetch(entry).eval if files.size == 1 && !files.fetch(entry).match?(NEEDS_FILES)

        write(folder, files)
        load($0 = entry)
      end
    end

    def write(folder, files)
      Dir.mkdir(folder)
      Dir.chdir(folder)
      files.each { |name, text| File.write(name, text) }
    end

    def in_fork(&program)
      reader, writer = IO.pipe
      child = fork { run(writer, &program) }
      writer.close
      output, mark, error = listen(reader, child).rpartition(LAST_WORD)
      Process.kill(:KILL, child)
      Process.wait(child)
      reader.close
      return ["hang"] if mark.empty?

      [error.empty? ? "ok" : "error", error.delete("^A-Za-z0-9_:"), output]
    end

    def run(writer)
      Process.setrlimit(:AS, MAX_MEMORY) if RUBY_PLATFORM.include?("linux")
      STDOUT.reopen(writer)
      STDERR.reopen(File::NULL, "w")
      # By the time used, since the time passed depends on what else the machine does.
      trap(:USR1) { exit!(1) if Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) > CPU_SECONDS }
      # The first to be registered runs last, after the program's own.
      at_exit do
        failed = $! && !($!.is_a?(SystemExit) && $!.success?)
        STDOUT.flush unless STDOUT.closed?
        writer.syswrite(LAST_WORD + (failed ? $!.class.to_s : ""))
        exit!(0)
      end
      yield
    end

    def listen(reader, child)
      heard = "".b
      waits = WALL_SECONDS / CPU_SECONDS
      until heard.bytesize > MAX_OUTPUT || waits.negative?
        next heard << reader.readpartial(MAX_OUTPUT) if IO.select([reader], nil, nil, CPU_SECONDS)

        Process.kill(:USR1, child)
        waits -= 1
      end
      ""
    rescue EOFError
      heard
    end
  end
end

FixhuntRunner.main
