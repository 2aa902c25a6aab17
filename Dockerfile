FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements/all.txt requirements/
RUN python -m venv /opt/scratchpad && /opt/scratchpad/bin/pip install --no-cache-dir -r requirements/all.txt
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN /opt/scratchpad/bin/pip install --no-cache-dir --no-deps --no-build-isolation .

FROM python:3.11-slim
COPY --from=build /opt/scratchpad /opt/scratchpad
RUN useradd --uid 10001 --create-home scratchpad && install -d -o scratchpad -m 700 /data
USER 10001
# Unless a database is named, the store is a file under /data.
ENV PATH=/opt/scratchpad/bin:$PATH XDG_DATA_HOME=/data PORT=8001
VOLUME /data
EXPOSE 8001
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/health')"]
CMD ["scratchpad", "serve", "--http", "--host", "0.0.0.0"]
