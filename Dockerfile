# Untried: this image has not been built yet.
FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY constraints.txt /src/
RUN pip install --no-cache-dir -c /src/constraints.txt --no-deps torch -i https://download.pytorch.org/whl/cpu
COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt "/src[redis,s3]" && rm -r /src

RUN useradd --create-home unstarred && install -d -o unstarred -m 700 /data
USER unstarred
ENV UNSTARRED_HOME=/data/home XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["unstarred"]
CMD ["up", "--host", "0.0.0.0"]
