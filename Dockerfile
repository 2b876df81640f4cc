# The service, with the languages whose projects it can scan. It needs no privileges: see docs/install.md.
FROM debian:13-slim

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap ca-certificates git libseccomp2 redis-server tini \
        python3 python3-dev python3-venv \
        nodejs npm \
        ruby ruby-bundler ruby-dev \
        cmake g++ make \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/fixhunt
COPY . .
RUN UV_NO_CACHE=1 PIP_NO_CACHE_DIR=1 script/bootstrap --scan && rm -rf .cache

RUN useradd --uid 10001 --user-group --home-dir /var/lib/fixhunt fixhunt \
    && install -d -m 700 -o fixhunt -g fixhunt /var/lib/fixhunt /var/cache/fixhunt \
    && ln -s /opt/fixhunt/.venv/bin/fixhunt /usr/local/bin/fixhunt

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/fixhunt
ENV FIXHUNT_HOME=/var/lib/fixhunt/data FIXHUNT_CACHE=/var/cache/fixhunt LANG=C.UTF-8
VOLUME ["/var/lib/fixhunt", "/var/cache/fixhunt"]
EXPOSE 8731

HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8731); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]

# tini collects the processes that a scanned project's tests leave behind.
ENTRYPOINT ["tini", "--", "fixhunt"]
CMD ["serve", "--host", "0.0.0.0"]
