# The paper's Table 1 and Fig. 3, as ccg commands. Run it with `make paper` from the top folder.
# Every file is a target, so a stopped run resumes where it was, and -j spreads it over the cores.

ifeq ($(wildcard $(DATA)/20_newsgroups.tar.gz),)
$(error Set CCG_DATA to the folder of public corpora; docs/results.md lists them)
endif

FLAGS := --quiet --threads 1
.SECONDARY:
.DELETE_ON_ERROR:
.SECONDEXPANSION:

NEWS := different similar same
different := rec.sport.baseball,sci.space,alt.atheism
similar := talk.politics.guns,talk.politics.mideast,talk.politics.misc
same := comp.os.ms-windows.misc,comp.windows.x,comp.graphics
RECIPES := recipes-15-cuisines ingredients-20-cuisines

# A fit is named KIND_GRID_WINDOW or KIND_GRID_WINDOW_ENSEMBLE. The families have like capacities,
# up to 512. CCG and LDA also have the paper's largest, at which the plain grid is slow.
SQUARES := 40x40_8x8 40x40_6x6 40x40_4x4 60x60_4x4 70x70_4x4 90x90_4x4
CUBES := 9x9x9 11x11x11 14x14x14 18x18x18 20x20x20 24x24x24
ccg := $(SQUARES:%=ccg_%) ccg_90x90_2x2
cg2 := $(SQUARES:%=cg_%)
cg3 := $(CUBES:%=cg_%_3x3x3)
lda := $(foreach topics,25 44 100 225 306 506 2025,ccg_$(topics)_1)
four := ccg_80x80_4x4_4

# The ways to compare documents.
default :=
linear := --similarity linear
windows := --of windows
nearest := --method nearest
raw := --weighting raw

TABLE := $(foreach corpus,$(NEWS),$(addprefix $(OUT)/$(corpus)/, \
	ccg.default.chosen.json ccg.linear.chosen.json $(four).default.json \
	cg2.default.chosen.json cg2.nearest.chosen.json cg3.default.chosen.json cg3.nearest.chosen.json \
	lda.default.chosen.json raw.words.json default.words.json))
CAPACITY := $(foreach corpus,same $(RECIPES),$(addprefix $(OUT)/$(corpus)/, \
	$(ccg:=.default.json) $(ccg:=.windows.json) $(lda:=.default.json) $(cg2:=.default.json)))
PAIRED := $(foreach corpus,corel5k captions-en-de,$(addprefix $(OUT)/$(corpus)/, \
	ccg.centred.json refitted.centred.json ccg.linear.json lda.centred.json cg.centred.json cca.json))

$(OUT)/results.md: report.py $(TABLE) $(CAPACITY) $(PAIRED)
	python report.py $(OUT) > $@
	@cat $@

# $(call field,N) is the Nth part of the target's file name, cut at dots and underscores.
field = $(word $1,$(subst _, ,$(subst ., ,$(@F))))
fit = $(word 1,$(subst ., ,$(@F)))
way = $(word 2,$(subst ., ,$(@F)))

# Classification.

$(NEWS:%=$(OUT)/%/corpus.npz): $(OUT)/%/corpus.npz:
	@mkdir -p $(@D)
	ccg vectorize $(DATA)/20_newsgroups.tar.gz --strip mail --where label=$($*) $(FLAGS) -o $@

# As in the paper, at most 80 recipes of each cuisine.
$(RECIPES:%=$(OUT)/%/corpus.npz): $(OUT)/%/corpus.npz:
	@mkdir -p $(@D)
	gzip -dc $(DATA)/$*.jsonl.gz | python sample.py 80 | ccg vectorize --format jsonl $(FLAGS) -o $@

$(OUT)/%.embedding.npz: $$(@D)/corpus.npz
	ccg fit $< --kind $(call field,1) --grid $(call field,2) --window $(call field,3) \
		$(addprefix --ensemble ,$(word 4,$(subst _, ,$(fit)))) $(FLAGS) | ccg embed - $< $(FLAGS) -o $@

$(filter %.chosen.json,$(TABLE)): $$(addprefix $$(@D)/,$$(addsuffix .embedding.npz,$$($$(fit))))
	ccg classify --plain-folds --choose $^ $($(way)) -o $(@:.json=.npz) --json $(FLAGS) > $@

$(filter %.words.json,$(TABLE)): $$(@D)/corpus.npz
	ccg classify --plain-folds $< $($(fit)) -o $(@:.json=.npz) --json $(FLAGS) > $@

$(CAPACITY) $(filter %$(four).default.json,$(TABLE)): $$(@D)/$$(fit).embedding.npz
	ccg classify --plain-folds $< $($(way)) -o $(@:.json=.npz) --json $(FLAGS) > $@

# Retrieval across modalities: side b queries side a.

corel5k.a = $(DATA)/corel5k/image.mtx.gz --vocab $(DATA)/corel5k/image.vocab.txt $(corel5k.split)
corel5k.b = $(DATA)/corel5k/text.mtx.gz --vocab $(DATA)/corel5k/text.vocab.txt $(corel5k.split)
corel5k.split = --labels $(DATA)/corel5k/split.txt --where label
captions-en-de.a = $(DATA)/captions-en-de.jsonl.gz --text text --where split
captions-en-de.b = $(DATA)/captions-en-de.jsonl.gz --text text2 --where split
ccg.options :=
cg.options := --kind cg
lda.options := --window 1x1

$(OUT)/%.train.npz:
	@mkdir -p $(@D)
	ccg vectorize $($(notdir $(@D)).$(fit))=train $(FLAGS) -o $@

$(OUT)/%.test.npz: $(OUT)/%.train.npz
	ccg vectorize $($(notdir $(@D)).$(fit))=test --like $< $(FLAGS) -o $@

$(OUT)/%.a.model.npz: $$(@D)/a.train.npz
	ccg fit $< --ensemble 4 $($(fit).options) $(FLAGS) -o $@

$(OUT)/%.b.model.npz: $(OUT)/%.a.model.npz $$(@D)/a.train.npz $$(@D)/b.train.npz
	ccg embed $(wordlist 1,2,$^) $(FLAGS) | ccg fit $(lastword $^) --onto - $(FLAGS) -o $@

# Side a, fitted back onto side b.
$(OUT)/%/refitted.a.model.npz: $(addprefix $(OUT)/%/,ccg.b.model.npz b.train.npz a.train.npz)
	ccg embed $(wordlist 1,2,$^) $(FLAGS) | ccg fit $(lastword $^) --onto - $(FLAGS) -o $@

$(OUT)/%/refitted.b.model.npz: $(OUT)/%/ccg.b.model.npz
	cp $< $@

$(OUT)/%.placed.npz: $(OUT)/%.model.npz $$(@D)/$$(way).test.npz
	ccg embed $^ $(FLAGS) -o $@

$(filter-out %/cca.json,$(PAIRED)): $$(@D)/$$(fit).b.placed.npz $$(@D)/$$(fit).a.placed.npz
	ccg retrieve $^ --paired --similarity $(way) -o $(@:.json=.csv) --json $(FLAGS) > $@

$(OUT)/%/cca.json: $(addprefix $(OUT)/%/,a.train.npz b.train.npz a.test.npz b.test.npz) cca.py
	OPENBLAS_NUM_THREADS=1 python cca.py $(@D) > $@
